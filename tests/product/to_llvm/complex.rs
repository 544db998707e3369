//! The complex functions, expanded and compiled, give what the C library's give.

use std::fmt::Write;

use super::{lower, run_main, stdout, tool};

/// Each op, and the same in C.
const FUNCTIONS: [(&str, &str); 18] = [
    ("add %z, %w", "z + w"),
    ("sub %z, %w", "z - w"),
    ("mul %z, %w", "z * w"),
    ("div %z, %w", "z / w"),
    ("div %w, %z", "w / z"),
    ("pow %z, %w", "cpow(z, w)"),
    ("atan2 %z, %w", "-I * clog((w + I * z) / csqrt(w * w + z * z))"),
    ("sign %z", "z / cabs(z)"),
    ("exp %z", "cexp(z)"),
    ("expm1 %z", "cexp(z) - 1"),
    ("log %z", "clog(z)"),
    ("log1p %z", "clog(1 + z)"),
    ("sqrt %z", "csqrt(z)"),
    ("rsqrt %z", "1 / csqrt(z)"),
    ("sin %z", "csin(z)"),
    ("cos %z", "ccos(z)"),
    ("tan %z", "ctan(z)"),
    ("tanh %z", "ctanh(z)"),
];
const POINTS: [(f64, f64); 8] = [
    (1.5, 0.25),
    (-2.0, 3.0),
    (0.5, -7.0),
    (-4.0, -0.125),
    (-9.0, 0.0),
    (0.0, 2.0),
    (1e-5, -3e-5),
    (60.0, 1.0),
];
/// Where the schoolbook formulas overflow or give NaN.
const HARD_CASES: [(&str, &str, (f64, f64)); 11] = [
    ("div %w, %z", "w / z", (1e200, -3e200)),
    ("div %w, %z", "w / z", (0.0, 0.0)),
    ("div %w, %z", "w / z", (f64::INFINITY, f64::INFINITY)),
    ("div %z, %w", "z / w", (f64::INFINITY, f64::NAN)),
    ("sqrt %z", "csqrt(z)", (-1.5e308, 1.5e308)),
    ("sqrt %z", "csqrt(z)", (0.0, 0.0)),
    ("sqrt %z", "csqrt(z)", (1.0, f64::NEG_INFINITY)),
    ("log %z", "clog(z)", (1e200, 1e200)),
    ("log1p %z", "clog(1 + z)", (-1.0, 1e-30)),
    ("exp %z", "cexp(z)", (710.0, 0.8)),
    ("tanh %z", "ctanh(z)", (-900.0, 1.0)),
];

#[test]
#[ignore = "needs mlir-runner and cc"]
fn complex_functions_agree_with_the_c_library() {
    let everywhere = FUNCTIONS.into_iter().flat_map(|(op, in_c)| POINTS.map(|point| (op, in_c, point)));
    let cases: Vec<_> = everywhere.chain(HARD_CASES).collect();
    let mut module = String::from("func.func private @printU64(i64)\nfunc.func private @printNewline()\n");
    let (mut calls, mut statements) = (String::new(), String::new());
    for (number, (op, in_c, (x, y))) in cases.iter().enumerate() {
        let (x, y) = (x.to_bits(), y.to_bits());
        writeln!(
            module,
            "func.func @case{number}() {{
              %z = complex.constant [{x:#018x} : f64, {y:#018x} : f64] : complex<f64>
              %w = complex.constant [0.75, -1.25] : complex<f64>
              %result = complex.{op} : complex<f64>
              call @show(%result) : (complex<f64>) -> ()
              return
            }}"
        )
        .unwrap();
        writeln!(calls, "call @case{number}() : () -> ()").unwrap();
        writeln!(statements, "z = CMPLX(of({x}ULL), of({y}ULL)); show({in_c});").unwrap();
    }
    module += "func.func @show(%z: complex<f64>) {\n";
    for part in ["re", "im"] {
        writeln!(
            module,
            "%{part} = complex.{part} %z : complex<f64>
            %{part}_bits = arith.bitcast %{part} : f64 to i64
            call @printU64(%{part}_bits) : (i64) -> ()
            call @printNewline() : () -> ()"
        )
        .unwrap();
    }
    module += &format!("return }}\nfunc.func @main() {{ {calls} return }}");

    let got = numbers(&run_main(&lower(
        &module,
        "convert-complex-to-standard,convert-math-to-libm,convert-to-llvm",
    )));
    let wanted = numbers(&run_in_c(&statements));
    assert_eq!([got.len(), wanted.len()], [2 * cases.len(); 2]);
    for ((case, got), wanted) in cases.iter().zip(got.chunks(2)).zip(wanted.chunks(2)) {
        let scale = wanted[0].abs().max(wanted[1].abs());
        let is_close = |part: usize| {
            got[part] == wanted[part]
                || scale.is_finite() && (got[part] - wanted[part]).abs() <= 1e-10 * scale
        };
        assert!(is_close(0) && is_close(1), "{case:?}: {got:?}, not {wanted:?}");
    }
}

fn run_in_c(statements: &str) -> String {
    let source = format!(
        r#"#include <complex.h>
        #include <stdio.h>
        typedef union {{ double number; unsigned long long bits; }} Word;
        static double of(unsigned long long bits) {{ return (Word){{.bits = bits}}.number; }}
        static void show(double complex z) {{ printf("%llu\n%llu\n", (Word){{creal(z)}}.bits, (Word){{cimag(z)}}.bits); }}
        int main(void) {{ double complex z, w = CMPLX(0.75, -1.25); {statements} }}"#
    );
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("reference").display().to_string();
    stdout(tool("cc", &["-x", "c", "-", "-lm", "-o", &program], &source));
    stdout(tool(&program, &[], ""))
}

fn numbers(printed: &str) -> Vec<f64> {
    printed.lines().map(|bits| f64::from_bits(bits.parse().unwrap())).collect()
}
