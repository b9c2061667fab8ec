//! Lets Valgrind name the variable that an unset value came from.
//!
//! Valgrind knows on which line unset heap memory was allocated, but of a local variable only the
//! function. So a copy of the source fills each variable from fresh heap memory, on a line whose
//! number stands for that variable. The variable is as unset as it was.

use super::declarations::{Declarations, MarkPlace, Variable, scan};
use crate::judge::source_code::{only_code, read_code};
use crate::model::{CodeFile, FileOrigin, SourceProgram};

/// Far beyond any real line, and below the most that Valgrind can store.
const FIRST_LINE: usize = 500_000;

pub struct ScannedFile<'a> {
    pub file: &'a CodeFile,
    text: String,
    pub declarations: Declarations,
}

impl<'a> ScannedFile<'a> {
    pub fn read(file: &'a CodeFile) -> Option<Self> {
        let text = read_code(file).ok()?;
        let declarations =
            scan(&only_code(text.as_bytes(), &file.language.comments_and_strings().ok()?));
        Some(Self { file, text, declarations })
    }

    /// The variable that this line of the marked copy stands for.
    pub fn variable_of(&self, line: usize) -> Option<&Variable> {
        self.declarations.variables.get(line.checked_sub(FIRST_LINE)?)
    }

    fn marked(&self) -> String {
        let mut marks = Vec::from_iter(
            self.declarations.variables.iter().zip(FIRST_LINE..).filter_map(|(variable, line)| {
                let (offset, code) = self.mark(variable)?;
                Some((offset, line, code))
            }),
        );
        marks.sort();
        let (mut marked, mut copied, mut real_line) = (String::new(), 0, 1);
        for (offset, line, code) in marks {
            let piece = &self.text[copied..offset];
            real_line += piece.matches('\n').count();
            marked += &format!("{piece}\n#line {line}\n{code}\n#line {real_line}\n");
            copied = offset;
        }
        marked + &self.text[copied..]
    }

    fn mark(&self, Variable { name, mark, .. }: &Variable) -> Option<(usize, String)> {
        let fresh = format!("__builtin_malloc(sizeof {name})");
        Some(match mark.as_ref()? {
            MarkPlace::Initializer { offset } => {
                (*offset, format!("= *(__typeof__({name}) *){fresh}"))
            }
            MarkPlace::Statement { offset, pointee } => {
                let check = pointee
                    .iter()
                    .map(|name| format!("(void)sizeof({name} *); "))
                    .collect::<String>();
                // A constructor of C++ has set the variable.
                let is_plain = format!(
                    "\n#ifdef __cplusplus\nif (__is_trivial(__typeof__({name})))\n#endif\n"
                );
                let copy =
                    format!("__builtin_memcpy((void *)&{name}, grader_unset, sizeof {name});");
                (
                    *offset,
                    format!(
                        "{{ void *grader_unset = {fresh}; {check}{is_plain}{copy} __builtin_free(grader_unset); }}"
                    ),
                )
            }
        })
    }
}

/// The same program, built from the marked copies.
pub fn with_marks(source: &SourceProgram, files: &[ScannedFile<'_>]) -> SourceProgram {
    let mut marked = source.clone();
    for recipe in &mut marked.recipes {
        for scanned in files.iter().filter(|it| !it.declarations.variables.is_empty()) {
            let name =
                recipe.files().find(|name| recipe.path_of(name) == scanned.file.path).cloned();
            recipe
                .origins
                .extend(name.map(|name| (name, FileOrigin::Embedded(scanned.marked().into()))));
        }
    }
    marked
}
