; NVIDIA's intrinsics on the CPU, each named without its `llvm.`. A warp is one thread.
; Shuffles by a distance are left out: code that uses them counts on 32 lanes.

declare i64 @__olsycl_local_id(i32)
declare i64 @__olsycl_local_size(i32)
declare i64 @__olsycl_group_id(i32)
declare i64 @__olsycl_group_count(i32)
declare void @__olsycl_group_barrier()
declare void @__assert_fail(ptr, ptr, i32, ptr)

define i32 @nvvm.read.ptx.sreg.tid.x() {
  %wide = call i64 @__olsycl_local_id(i32 0)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.tid.y() {
  %wide = call i64 @__olsycl_local_id(i32 1)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.tid.z() {
  %wide = call i64 @__olsycl_local_id(i32 2)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.ntid.x() {
  %wide = call i64 @__olsycl_local_size(i32 0)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.ntid.y() {
  %wide = call i64 @__olsycl_local_size(i32 1)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.ntid.z() {
  %wide = call i64 @__olsycl_local_size(i32 2)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.ctaid.x() {
  %wide = call i64 @__olsycl_group_id(i32 0)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.ctaid.y() {
  %wide = call i64 @__olsycl_group_id(i32 1)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.ctaid.z() {
  %wide = call i64 @__olsycl_group_id(i32 2)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.nctaid.x() {
  %wide = call i64 @__olsycl_group_count(i32 0)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.nctaid.y() {
  %wide = call i64 @__olsycl_group_count(i32 1)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define i32 @nvvm.read.ptx.sreg.nctaid.z() {
  %wide = call i64 @__olsycl_group_count(i32 2)
  %narrow = trunc nuw nsw i64 %wide to i32
  ret i32 %narrow
}

define void @nvvm.barrier.cta.sync.aligned.all(i32) {
  call void @__olsycl_group_barrier()
  ret void
}

define void @nvvm.barrier.cta.sync.all(i32) {
  call void @__olsycl_group_barrier()
  ret void
}

define void @nvvm.membar.cta() {
  fence syncscope("block") seq_cst
  ret void
}

define void @nvvm.membar.gl() {
  fence seq_cst
  ret void
}

define void @nvvm.membar.sys() {
  fence seq_cst
  ret void
}

define i32 @nvvm.read.ptx.sreg.warpsize() { ret i32 1 }
define i32 @nvvm.read.ptx.sreg.laneid() { ret i32 0 }
define i32 @nvvm.activemask() { ret i32 1 }
define void @nvvm.bar.warp.sync(i32) { ret void }
define i32 @nvvm.shfl.sync.idx.i32(i32, i32 %value, i32, i32) { ret i32 %value }
define float @nvvm.shfl.sync.idx.f32(i32, float %value, i32, i32) { ret float %value }
define i1 @nvvm.vote.all.sync(i32, i1 %vote) { ret i1 %vote }
define i1 @nvvm.vote.any.sync(i32, i1 %vote) { ret i1 %vote }
define i1 @nvvm.vote.uni.sync(i32, i1) { ret i1 true }
define i32 @nvvm.match.any.sync.i32(i32, i32) { ret i32 1 }
define i32 @nvvm.match.any.sync.i64(i32, i64) { ret i32 1 }
define { i32, i1 } @nvvm.match.all.sync.i32p(i32, i32) { ret { i32, i1 } { i32 1, i1 true } }
define { i32, i1 } @nvvm.match.all.sync.i64p(i32, i64) { ret { i32, i1 } { i32 1, i1 true } }

define i32 @nvvm.vote.ballot.sync(i32, i1 %vote) {
  %mask = zext i1 %vote to i32
  ret i32 %mask
}

define void @nvvm.nanosleep(i32) { ret void }
define i32 @nvvm.reflect(ptr) { ret i32 0 }
define i32 @__nvvm_reflect(ptr) { ret i32 0 }

define void @__assertfail(ptr %condition, ptr %file, i32 %line, ptr %function, i64) {
  call void @__assert_fail(ptr %condition, ptr %file, i32 %line, ptr %function)
  unreachable
}
