//! Turns a few neighbouring words of each lane into a vector for each word, and back.

use crate::llvm::{Builder, Value};

fn length(vector: Value) -> usize {
    vector.ty().lanes().expect("it is a vector") as usize
}

/// Joins vectors of one type. The result may have more elements after theirs.
pub fn concatenate(b: &Builder, vectors: &[Value]) -> Value {
    if let [only] = vectors {
        return *only;
    }
    let join = |pair: &[Value]| {
        let second = pair.get(1).copied().unwrap_or_else(|| pair[0].ty().poison());
        b.shuffle(pair[0], second, 0..2 * length(second))
    };
    concatenate(b, &vectors.chunks(2).map(join).collect::<Vec<_>>())
}

/// The elements of `vector` at `indices`, with poison for those past its end.
pub fn take(b: &Builder, vector: Value, indices: impl Iterator<Item = usize>) -> Value {
    b.shuffle(vector, vector.ty().poison(), indices.map(|at| at.min(length(vector))))
}

/// Takes `vectors` for the rows of a line of square matrices, and transposes each of those. With
/// rows of 16 bytes, each shuffle is one of the cheapest that a processor has.
fn transpose(b: &Builder, mut vectors: Vec<Value>) -> Vec<Value> {
    let (side, width) = (vectors.len(), length(vectors[0]));
    for _ in 0..side.ilog2() {
        let zip = |row: usize| {
            let source = |at: usize| at / side * side + (row % 2 * side + at % side) / 2;
            let indices = (0..width).map(|at| source(at) + at % 2 * width);
            b.shuffle(vectors[row / 2], vectors[(row + side) / 2], indices)
        };
        vectors = (0..side).map(zip).collect();
    }
    vectors
}

/// The side of the squares for `count` words of each of `width` lanes, if squares suit them.
fn side(count: usize, width: usize, word: Value) -> Option<usize> {
    let side = count.next_power_of_two();
    let bytes = side as u64 * word.ty().member(0).0.size();
    (bytes == super::CHUNK as u64 && side <= width).then_some(side)
}

/// From a vector of words for each lane, makes a vector of lanes for each word.
pub fn by_word(b: &Builder, lanes: &[Value]) -> Vec<Value> {
    let (count, width) = (length(lanes[0]), lanes.len());
    let Some(side) = side(count, width, lanes[0]) else {
        let all = concatenate(b, lanes);
        let word = |word| take(b, all, (0..width).map(|lane| lane * count + word));
        return (0..count).map(word).collect();
    };
    let row = |row| {
        let parts = lanes[row..].iter().step_by(side).map(|lane| take(b, *lane, 0..side));
        concatenate(b, &parts.collect::<Vec<_>>())
    };
    transpose(b, (0..side).map(row).collect())[..count].to_vec()
}

/// The reverse of [`by_word`].
pub fn by_lane(b: &Builder, words: &[Value]) -> Vec<Value> {
    let (count, width) = (words.len(), length(words[0]));
    let Some(side) = side(count, width, words[0]) else {
        let all = interleave(b, words, false);
        return (0..width).map(|lane| take(b, all, lane * count..(lane + 1) * count)).collect();
    };
    let mut rows = words.to_vec();
    rows.resize(side, words[0].ty().poison());
    let rows = transpose(b, rows);
    let own = |lane: usize| take(b, rows[lane % side], (lane / side * side..).take(count));
    (0..width).map(own).collect()
}

/// All words of the first lane, then those of the next, or with the lanes in reverse.
pub fn interleave(b: &Builder, words: &[Value], is_reversed: bool) -> Value {
    let (count, width) = (words.len(), length(words[0]));
    let lane = |at: usize| if is_reversed { width - 1 - at / count } else { at / count };
    take(b, concatenate(b, words), (0..count * width).map(|at| at % count * width + lane(at)))
}
