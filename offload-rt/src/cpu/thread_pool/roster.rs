//! Which helpers each job has. When jobs want more threads than there are, they get equal numbers,
//! and what a small job does not want goes to the others.

use std::ops::Range;

/// Which helpers suit a job.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// The first free ones from this number on.
    From(usize),
    /// Evenly spaced ones, so that each part of the range runs where it does in every such job.
    Spread,
}

/// What the roster asks of the pool.
pub(crate) trait Staff<J> {
    /// Whether every chunk of `job` has been started.
    fn is_drained(&self, job: J) -> bool;

    /// Whether `helper` is still in the middle of a chunk, or has not started.
    fn is_busy(&self, helper: usize) -> bool;

    /// Gives `helper` a job, in which it begins with the share of `worker`.
    fn assign(&mut self, helper: usize, job: J, worker: usize);

    fn recall(&mut self, helper: usize);
}

struct Team<J> {
    job: J,
    /// The job's shares, one of which is the leader's.
    width: usize,
    placement: Placement,
    /// The helpers that it should have, and that it has.
    quota: usize,
    size: usize,
    /// Covers each helper that it has ever had.
    span: Range<usize>,
}

pub(crate) struct Roster<J> {
    /// The oldest first.
    teams: Vec<Team<J>>,
    /// Each helper's job. There is no helper 0.
    jobs: Vec<Option<J>>,
    /// The sum of the teams' widths.
    demand: usize,
}

impl<J: Copy + PartialEq> Roster<J> {
    pub fn new(threads: usize) -> Self {
        Self { teams: Vec::with_capacity(threads), jobs: vec![None; threads], demand: 0 }
    }

    pub fn is_crowded(&self) -> bool {
        self.demand > self.jobs.len()
    }

    /// The job has no helpers until the next [`balance`](Self::balance).
    pub fn add(&mut self, job: J, width: usize, placement: Placement) {
        self.demand += width;
        self.teams.push(Team { job, width, placement, quota: 0, size: 0, span: 0..0 });
    }

    /// Recalls the job's helpers, and gives a range that covers all that it has ever had.
    pub fn remove(&mut self, job: J, staff: &mut impl Staff<J>) -> Range<usize> {
        let place = self.teams.iter().position(|team| team.job == job).expect("it was added");
        let mut team = self.teams.remove(place);
        self.demand -= team.width;
        team.quota = 0;
        team.shrink(&mut self.jobs, staff);
        team.span
    }

    /// Moves as few helpers as it takes to give each job its quota.
    pub fn balance(&mut self, staff: &mut impl Staff<J>) {
        self.set_quotas(staff);
        self.teams.iter_mut().for_each(|team| team.shrink(&mut self.jobs, staff));
        self.teams.iter_mut().for_each(|team| team.grow(&mut self.jobs, staff));
    }

    fn set_quotas(&mut self, staff: &impl Staff<J>) {
        // Each leader takes a processor too.
        let mut spare = self.jobs.len().saturating_sub(self.teams.len());
        let is_crowded = self.is_crowded();
        for team in &mut self.teams {
            let gets_none = is_crowded && (spare == 0 || staff.is_drained(team.job));
            team.quota = if gets_none { 0 } else { team.width - 1 };
        }
        let total = |most: usize| self.teams.iter().map(|team| team.quota.min(most)).sum::<usize>();
        if total(usize::MAX) <= spare {
            return;
        }
        let most = (1..).take_while(|most| total(*most) <= spare).count();
        spare -= total(most);
        for team in self.teams.iter_mut().filter(|team| team.quota > most) {
            team.quota = most + spare.min(1);
            spare = spare.saturating_sub(1);
        }
    }
}

impl<J: Copy + PartialEq> Team<J> {
    fn shrink(&mut self, jobs: &mut [Option<J>], staff: &mut impl Staff<J>) {
        for helper in self.span.clone().rev() {
            if self.size <= self.quota {
                return;
            }
            if jobs[helper].take_if(|job| *job == self.job).is_some() {
                staff.recall(helper);
                self.size -= 1;
            }
        }
    }

    fn grow(&mut self, jobs: &mut [Option<J>], staff: &mut impl Staff<J>) {
        /// Which free helpers a pass takes.
        #[derive(Clone, Copy)]
        enum Pass {
            WellPlaced,
            Idle,
            Any,
        }

        let (threads, parts) = (jobs.len(), self.quota + 1);
        let first = if let Placement::From(first) = self.placement { first } else { 1 };
        for pass in [Pass::WellPlaced, Pass::Idle, Pass::Any] {
            for helper in (first..threads).chain(1..first) {
                if self.size == self.quota {
                    return;
                }
                let starts_part = || helper * parts % threads < parts;
                let suits = || match (pass, self.placement) {
                    (Pass::WellPlaced, Placement::Spread) if parts == threads => true,
                    (Pass::WellPlaced, Placement::Spread) => {
                        starts_part() && !staff.is_busy(helper)
                    }
                    (Pass::WellPlaced, Placement::From(_)) => false,
                    (Pass::Idle, _) => !staff.is_busy(helper),
                    (Pass::Any, _) => true,
                };
                if jobs[helper].is_none() && suits() {
                    jobs[helper] = Some(self.job);
                    self.take(helper, threads, staff);
                }
            }
        }
    }

    fn take(&mut self, helper: usize, threads: usize, staff: &mut impl Staff<J>) {
        self.size += 1;
        let start = if self.span.is_empty() { helper } else { self.span.start.min(helper) };
        self.span = start..self.span.end.max(helper + 1);
        let worker = match self.placement {
            Placement::From(_) => self.size,
            Placement::Spread => helper * self.width / threads,
        };
        staff.assign(helper, self.job, worker);
    }
}
