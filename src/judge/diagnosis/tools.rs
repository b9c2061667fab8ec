//! The commands that build and run a C or C++ program under the sanitizers, or under Valgrind.

use crate::build::Builder;
use crate::judge::instrumented::{VALGRIND_PACKAGE, probe};
use crate::model::{Language, Words};
use crate::sandbox::Worker;
use crate::util::digest;

const DEBUG_FLAGS: &str = "-gdwarf-4 -O0 -w -fno-omit-frame-pointer";
const SANITIZER_FLAGS: &str =
    "-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS";
/// A result that changes when unset variables are filled shows which case to give to Valgrind.
const FILL_FLAG: &str = "-ftrivial-auto-var-init=pattern";
const ASAN_OPTIONS: &str = "detect_leaks=0:allocator_may_return_null=1:handle_abort=1:alloc_dealloc_mismatch=0:\
    new_delete_type_mismatch=0:max_malloc_fill_size=1048576:print_legend=0:color=never";
/// The stack must run out before the memory does, or endless recursion leaves no report.
const WITH_SMALLER_STACK: [&str; 4] =
    ["sh", "-c", "ulimit -Ss 262144 2>/dev/null; exec \"$@\"", "sh"];
const VALGRIND: &str = "valgrind -q --vgdb=no --track-origins=yes --exit-on-first-error=yes --error-exitcode=86 \
    --leak-check=no --show-mismatched-frees=no --num-callers=30 --main-stacksize=268435456 --max-stackframe=268435456";
const FAULTY_PROGRAM: &str =
    "int main(void) {\n  int *one = (int *)__builtin_malloc(4);\n  return one[1];\n}\n";

#[derive(Clone, Copy, PartialEq)]
pub enum DiagnosisTool {
    Sanitizer,
    /// The same, and unset variables hold a pattern.
    FillingSanitizer,
    Valgrind,
}

impl DiagnosisTool {
    pub fn in_commands_of(self, language: &Language) -> Language {
        let (flags, wrapper) = match self {
            Self::Sanitizer => {
                (format!("{DEBUG_FLAGS} {SANITIZER_FLAGS}"), WITH_SMALLER_STACK.to_vec())
            }
            Self::FillingSanitizer => (
                format!("{DEBUG_FLAGS} {SANITIZER_FLAGS} {FILL_FLAG}"),
                WITH_SMALLER_STACK.to_vec(),
            ),
            Self::Valgrind => {
                (format!("{DEBUG_FLAGS} -fno-sanitize=all"), VALGRIND.split(' ').collect())
            }
        };
        let flags = match language.markers.is_empty() {
            true => flags.split(' ').map(str::to_owned).collect(),
            false => vec![format!("CC=cc {flags}"), format!("CXX=c++ {flags}")],
        };
        let mut changed = language.with_flags(&flags);
        changed.compile.0.retain(|word| word != "-static" && word != "-s");
        // The config may have put a tool of its own before the program.
        let start = language.run.0.iter().position(|word| word.contains("{exe}")).unwrap_or(0);
        let own = language.run.0[start..].iter().cloned();
        changed.run = Words(wrapper.into_iter().map(str::to_owned).chain(own).collect());
        changed.env.insert("ASAN_OPTIONS".to_owned(), ASAN_OPTIONS.to_owned());
        changed.env.insert("UBSAN_OPTIONS".to_owned(), "print_stacktrace=1:color=never".to_owned());
        changed.hello.clear();
        changed
    }

    /// Fails, with a note for staff, unless the tool finds a known fault on this machine.
    pub fn check(
        self,
        builder: &Builder,
        worker: &mut Worker<'_>,
        language: &Language,
    ) -> Result<(), String> {
        let language = self.in_commands_of(language);
        let (sign, lack) = match self {
            Self::Valgrind => {
                ("Invalid read", format!("unset variables are not found, since {VALGRIND_PACKAGE}"))
            }
            _ => (
                "heap-buffer-overflow",
                "most faults are not found, since the compiler's -fsanitize=address,undefined"
                    .to_owned(),
            ),
        };
        builder.check_once(digest::of(&("diagnose", &language)), || {
            let report = probe(builder, worker, &language, FAULTY_PROGRAM).unwrap_or_default();
            let is_found = String::from_utf8_lossy(&report).contains(sign);
            is_found
                .then_some(())
                .ok_or(format!("diagnose: {lack} is missing or does not work here"))
        })
    }
}
