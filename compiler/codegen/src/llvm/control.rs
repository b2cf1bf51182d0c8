//! Builds whole branches and loops.

use super::{Builder, Compare, Type, Value};

impl Builder {
    /// Builds `then` to run if `condition` holds and `otherwise` if not, and joins their results.
    pub fn either(
        &self,
        condition: Value,
        then: impl FnOnce() -> Value,
        otherwise: impl FnOnce() -> Value,
    ) -> Value {
        self.either_all(condition, || vec![then()], || vec![otherwise()])[0]
    }

    /// As [`either`](Self::either), with any number of results.
    pub fn either_all(
        &self,
        condition: Value,
        then: impl FnOnce() -> Vec<Value>,
        otherwise: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Value> {
        match condition.as_int() {
            Some(0) => return otherwise(),
            Some(_) => return then(),
            None => {}
        }
        let [yes, no, join] = [(); 3].map(|()| self.new_block());
        self.branch(condition, yes, no);
        let finish = |results: Vec<Value>| {
            self.jump(join);
            (results, self.block())
        };
        self.move_to(yes);
        let first = finish(then());
        self.move_to(no);
        let second = finish(otherwise());
        self.move_to(join);
        let join = |(one, other): (Value, Value)| match one.ty() == Type::void() {
            true => one,
            false => self.phi(one.ty(), &[(one, first.1), (other, second.1)]),
        };
        first.0.into_iter().zip(second.0).map(join).collect()
    }

    /// Builds `then` to run only if `condition` holds.
    pub fn when(&self, condition: Value, then: impl FnOnce()) {
        if condition.as_int() == Some(0) {
            return;
        }
        let [yes, join] = [(); 2].map(|()| self.new_block());
        self.branch(condition, yes, join);
        self.move_to(yes);
        then();
        self.jump(join);
        self.move_to(join);
    }

    /// Builds a loop over `start..end`, which must not be empty, and gives its backward branch.
    /// `body` is given the index, and leaves this builder where an iteration ends.
    pub fn repeat(&self, start: Value, end: Value, body: impl FnOnce(Value)) -> Value {
        self.repeat_by(1, start, end, body)
    }

    /// As [`repeat`](Self::repeat), in steps of `step`.
    pub fn repeat_by(
        &self,
        step: u32,
        start: Value,
        end: Value,
        body: impl FnOnce(Value),
    ) -> Value {
        let (before, head) = (self.block(), self.new_block());
        self.jump(head);
        self.move_to(head);
        let index = self.phi(start.ty(), &[(start, before)]);
        body(index);
        let next = self.add(index, start.ty().constant(step.into()));
        index.add_incoming(next, self.block());
        let after = self.new_block();
        let branch = self.branch(self.compare(Compare::Below, next, end), head, after);
        self.move_to(after);
        branch
    }
}
