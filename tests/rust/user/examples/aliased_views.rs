// ERROR: cannot borrow `first` as mutable because it is also borrowed as immutable
// ERROR: cannot borrow `second` as mutable more than once
// ERROR: cannot borrow `third` as immutable because it is also borrowed as mutable
// ERROR: cannot borrow `*fourth` as immutable because it is also borrowed as mutable
// ERROR: cannot borrow data in dereference of `DeviceView<
// ERROR: cannot borrow `sum` as mutable because it is also borrowed as immutable

use olsycl::{DeviceMemory, DeviceSlice, Queue, Reduction, Result};

fn read_and_written(queue: &Queue, mut first: DeviceMemory<i32>) -> Result<()> {
    let from = first.slice(..2)?;
    queue.copy(&from, &mut *first.slice_mut(1..3)?)
}

fn written_twice(queue: &Queue, mut second: DeviceMemory<i32>) -> Result<()> {
    let (mut front, mut back) = (second.slice_mut(..2)?, second.slice_mut(1..)?);
    queue.fill(&mut front, 1).and(queue.fill(&mut back, 2))
}

fn whole_beside_its_halves(queue: &Queue, mut third: DeviceMemory<i32>) -> Result<()> {
    let (mut front, _) = third.split_at_mut(1)?;
    queue.copy(&third, &mut front)
}

fn whole_beside_in_place(queue: &Queue, fourth: &mut DeviceSlice<i32>) -> Result<()> {
    let (_, mut output) = fourth.in_place();
    queue.copy(fourth, &mut output)
}

fn written_through_a_shared_view(queue: &Queue, memory: DeviceMemory<i32>) -> Result<()> {
    let mut view = memory.slice(..)?;
    queue.fill(&mut view, 0)
}

fn reduced_while_read(mut sum: DeviceMemory<i32>) {
    let input = &sum;
    println!("{:?} {input:?}", Reduction::new(&mut sum));
}

fn main() {}
