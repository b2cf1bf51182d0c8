//! Kernel attributes reach the image from each place where they may be written.

use crate::project::Project;
use kernel_desc::Attributes;
use test_support::{Run, assert_mentions};

#[test]
fn attributes_reach_the_image() {
    let project = Project::with(
        "namespace sycl { enum class aspect { cpu, gpu, fp64 = 7 }; } using sycl::aspect;
         template <int N> struct Declared { [[sycl::reqd_work_group_size(N, 2)]] [[sycl::reqd_sub_group_size(N)]] void operator()() const; };
         template <int N> void Declared<N>::operator()() const {}
         struct Named { void operator() [[intel::reqd_sub_group_size(8), sycl::vec_type_hint(int)]] () const {} };
         struct Derived : Named {};
         #define WRAP(...) __VA_ARGS__
         template <int N> void dependent() {
           constexpr auto M = 2 * N;
           WRAP(launch([]() [[sycl::reqd_work_group_size(1, M, N)]] [[sycl::work_group_size_hint(M),
                             sycl::device_has(aspect::fp64, aspect::gpu)]] {}));
         }
         void f() {
           launch(Declared<4>{});
           launch(Derived{});
           dependent<3>();
           launch([]() noexcept [[sycl::device_has(), cl::intel_reqd_sub_group_size(16)]] -> void {});
           launch([] { []() [[sycl::reqd_sub_group_size(32)]] {}(); });
           launch([]() [[using sycl: work_group_size_hint(2), reqd_sub_group_size(4)]] {});
           launch([] [[using intel: reqd_sub_group_size(2), reqd_work_group_size(6)]] [[]] () {});
           struct Using { [[using sycl: reqd_work_group_size(5)]] [[using gnu: hot]] void operator()() const {} };
           launch(Using{});
         }
         int elsewhere() [[sycl::device_has(aspect::fp64)]];
         template <int N> struct Later { void operator()() const [[sycl::reqd_sub_group_size(N)]]; };
         template <int N> void Later<N>::operator()() const {}
         void g() {
           launch(Later<16>{});
           launch([]<int = 0>() [[sycl::reqd_sub_group_size(2)]] requires requires { {1}; } {});
           struct Tries { void operator()() const [[sycl::reqd_sub_group_size(1)]] try {} catch (...) {} };
           launch(Tries{});
         }",
    );
    assert_eq!(project.compiler("-c a.cpp -Wall -Wextra -Wshadow -std=c++23").succeeds(), "");
    let mut kernels = project.images("a.o").remove(0).kernels;
    kernels.sort_by_key(|kernel| kernel.info.as_ref().unwrap().position.as_ref().unwrap().line);
    let found: Vec<_> = kernels.into_iter().map(|kernel| kernel.signature.attributes).collect();
    let attributes = |work_group_size, sub_group_size, aspects: &[u32]| {
        let mut attributes = Attributes::default();
        attributes.work_group_size = work_group_size;
        attributes.sub_group_size = sub_group_size;
        attributes.aspects = aspects.to_vec();
        attributes
    };
    let expected = [
        attributes(Some([2, 4, 1]), Some(4), &[]),
        attributes(None, Some(8), &[]),
        attributes(Some([3, 6, 1]), None, &[7, 1]),
        attributes(None, Some(16), &[]),
        attributes(None, None, &[]),
        attributes(None, Some(4), &[]),
        attributes(Some([6, 1, 1]), Some(2), &[]),
        attributes(Some([5, 1, 1]), None, &[]),
        attributes(None, Some(16), &[]),
        attributes(None, Some(2), &[]),
        attributes(None, Some(1), &[]),
    ];
    assert_eq!(found, expected);
}

#[test]
fn device_has_is_checked_against_what_a_function_reaches() {
    let project = Project::with(
        "namespace sycl { enum class aspect { cpu, fp16, fp64 }; }
         float halved(float x) { return x * 0.5; }
         void f(float *out) {
           launch([=]() [[sycl::device_has(sycl::aspect::LISTED)]] { *out = halved(*out); });
         }",
    );
    assert_eq!(project.compiler("-fsyntax-only a.cpp -DLISTED=fp64").succeeds(), "");
    let warning = project.compiler("-fsyntax-only a.cpp -DLISTED=fp16").succeeds();
    assert_mentions(&warning, &["a.cpp:3:", "needs aspect::fp64", "a.cpp:5:"]);
    assert_eq!(project.compiler("-fsyntax-only a.cpp -DLISTED=fp16 -w").succeeds(), "");
    let error = project.compiler("-fsyntax-only a.cpp -DLISTED=fp16 -Werror").fails();
    assert_mentions(&error, &["error: this needs aspect::fp64"]);
}

#[test]
fn a_definition_must_agree_with_its_declaration() {
    let project = Project::with(
        "struct K { [[sycl::reqd_work_group_size(4)]] void operator()() const; };
         [[sycl::reqd_work_group_size(SIZE)]] void K::operator()() const {}
         void f() { launch(K()); }",
    );
    project.compiler("-c a.cpp -DSIZE=4").succeeds();
    assert_mentions(&project.compiler("-c a.cpp -DSIZE=8").fails(), &["conflicts with"]);
}

#[test]
fn restricted_arguments_are_read_as_constant() {
    let project = Project::with(
        "void f(int *to, const int *from) {
           launch([=]() [[intel::kernel_args_restrict]] { to[0] = *from; to[1] = *from; });
           launch([=] [[intel::kernel_args_restrict, sycl::reqd_sub_group_size(8)]] () { *to = *from; });
           launch([=] { *to = *from; });
         }",
    );
    assert_eq!(project.compiler("-c a.cpp -std=c++23 --targets=cuda:sm_90").succeeds(), "");
    let image = project.images("a.o").remove(0);
    let restricted = image.kernels.iter().filter(|it| it.signature.attributes.args_restrict);
    assert_eq!(restricted.count(), 2);
    // One load in each of two entry points of two kernels.
    assert_eq!(String::from_utf8_lossy(&image.code[0].bytes).matches("ld.global.nc").count(), 4);
}

#[test]
fn bad_arguments_are_refused() {
    let errors = Project::with(
        "void f() {
           launch([]() [[sycl::reqd_work_group_size(0)]] {});
           launch([]() [[sycl::reqd_sub_group_size(8, 8)]] {});
           launch([]() [[sycl::reqd_sub_group_size(8), sycl::reqd_sub_group_size(16)]] {});
         }",
    )
    .errors();
    assert_mentions(
        &errors,
        &[
            "a.cpp:3:32: error: reqd_work_group_size takes",
            "a.cpp:4:32",
            "conflicts with an earlier",
        ],
    );
}
