//! Lays the staff's files over a student's program, and decides what it starts from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source_text::SourceText;
use crate::model::{
    BuildRecipe, CompileClue, DataFile, Fallback, FileOrigin, Language, SourceProgram,
};
use crate::suite::{Assignment, StaffFile};
use crate::util::{files, text};

const TWO_MAINS: &str = r"(?:multiple definition of|redefinition of|duplicate symbol:?) [^\n]{0,12}main\b|main redeclared";
/// pytest would run a student's file of this name before the tests.
const PYTEST_HOOKS: &str = "conftest.py";

/// Keeps the ways to build the program that the assignment allows. The error says why there is none.
pub fn check_language(
    program: &SourceProgram,
    assignment: &Assignment,
) -> Result<SourceProgram, String> {
    let mut allowed = program.clone();
    allowed.recipes.retain(|recipe| assignment.allows(&recipe.language));
    allowed.fallback.take_if(|next| check_language(&next.program, assignment).is_err());
    let is_made = allowed.recipes.iter().any(|recipe| !recipe.language.markers.is_empty());
    let foreign = program
        .code
        .iter()
        .find(|file| is_made && !assignment.may_hold(&file.language, &file.path));
    if !allowed.recipes.is_empty() && foreign.is_none() {
        return Ok(allowed);
    }
    let language =
        foreign.map_or(&program.recipes[program.recipes.len() - 1].language, |file| &file.language);
    let wanted =
        match Vec::from_iter(assignment.languages.iter().map(|it| it.name.as_str())).join(" or ") {
            any if any.is_empty() => "source files, which it builds itself".to_owned(),
            names => names,
        };
    Err(format!(
        "The language of {} is {}, but the problem takes {wanted}",
        program.shown, language.name
    ))
}

pub struct Overlay<'a> {
    pub assignment: &'a Assignment,
    /// Files besides the provided ones, such as tests. A main function among them comes first.
    pub extra: Vec<&'a StaffFile>,
    pub has_hidden_files: bool,
}

impl Overlay<'_> {
    /// The error is for a person to settle.
    pub fn apply(&self, own: &SourceProgram) -> Result<SourceProgram, String> {
        let mut program = SourceProgram { recipes: Vec::new(), ..self.with_data_only(own) };
        program.code.retain(|file| !self.assignment.replaces(file.name.as_ref()));
        for recipe in &own.recipes {
            self.add_recipes(recipe, &mut program)?;
        }
        if let Some(next) = program.fallback.take() {
            let laid = self.apply(&next.program).ok();
            program.fallback = laid.map(|program| Box::new(Fallback { program, ..*next }));
        }
        Ok(program)
    }

    /// Puts the provided files in the program's working folder, and leaves its build as it is.
    pub fn with_data_only(&self, own: &SourceProgram) -> SourceProgram {
        let (mut program, language) = (own.clone(), &own.recipes[0].language);
        let staff = self.files_for(language);
        program.data.retain(|file| !is_shadowed(&file.name, &staff, self.assignment));
        let provided = self.assignment.provided_for(language).iter().filter(|it| self.shows(it));
        program.data.extend(provided.map(|file| DataFile {
            name: file.name.clone(),
            path: file.path.clone(),
            is_script: false,
            is_provided: true,
        }));
        program
    }

    fn shows(&self, file: &StaffFile) -> bool {
        self.has_hidden_files || !file.is_hidden
    }

    /// Hidden ones come first, so that a hidden run starts from a hidden main function.
    fn files_for(&self, language: &Language) -> Vec<&StaffFile> {
        let mut all = self.extra.clone();
        all.sort_by_key(|file| !file.is_hidden);
        for file in self.assignment.provided_for(language) {
            all.extend(all.iter().all(|other| other.name != file.name).then_some(file));
        }
        all.retain(|file| self.shows(file));
        all
    }

    fn add_recipes(&self, own: &BuildRecipe, program: &mut SourceProgram) -> Result<(), String> {
        let assignment = self.assignment;
        let staff = self.files_for(&own.language);
        let language = assignment.main_language.as_ref().unwrap_or(&own.language);
        let is_staffs_makefile = assignment.main_language.iter().any(|it| !it.markers.is_empty())
            && staff.iter().any(|file| Some(&file.name) == assignment.main.as_ref());
        let is_kept = |name: &&PathBuf| {
            let is_own_makefile =
                is_staffs_makefile && language.markers.contains(&files::name(name));
            !is_own_makefile && !is_shadowed(name, &staff, assignment)
        };
        let kept = Vec::from_iter(own.files().filter(is_kept).cloned());
        if kept.is_empty() {
            return Err(format!(
                "The submission has only {}, which the staff's copy replaces",
                text::path(&own.main)
            ));
        }
        // A script finds modules beside itself.
        let beside_main =
            own.main.parent().filter(|folder| !staff.iter().any(|it| it.name.starts_with(folder)));
        let base = beside_main.filter(|_| self.extra.is_empty()).unwrap_or(Path::new(""));
        let mut recipe = BuildRecipe {
            language: self.language_with_flags(language, is_staffs_makefile),
            ..own.clone()
        };
        recipe.origins.extend(
            staff.iter().map(|file| (base.join(&file.name), FileOrigin::Staff(file.path.clone()))),
        );
        let staff_names = Vec::from_iter(staff.iter().map(|file| base.join(&file.name)));
        let laid = LaidFiles { recipe: &recipe, kept: &kept, staff: &staff_names };
        let own_mains = kept.iter().take(1).chain(&own.compiled);
        let own_mains =
            Vec::from_iter(own_mains.filter(|it| kept.contains(it) && laid.has_main(it)));
        let main = self.choose_main(&laid, &staff, base, own_mains.first().copied())?;
        let (compiled, others) = laid.linked_and_others(main);
        let starts_from_staff = staff_names.contains(main);
        let leftover = own_mains.first().filter(|_| starts_from_staff && !language.several_mains);
        program.compile_clues.extend(leftover.map(|own| CompileClue {
            sign: TWO_MAINS.to_owned().into(),
            cause: format!(
                "{} has a main function, but the staff's {} is the one to use. Remove yours",
                text::path(own),
                text::path(main)
            ),
            blames_staff: false,
        }));
        program.compile_clues.extend(laid.staff_fault_clues(main, &compiled));
        // A student's own driver, in a file by itself, need not be in the way.
        let without_mains =
            Vec::from_iter(compiled.iter().filter(|name| !own_mains.contains(name)).cloned());
        let has_other_code =
            leftover.is_some() && without_mains.iter().any(|name| kept.contains(name));
        let package_folder =
            own.package_folder.clone().filter(|_| !starts_from_staff && self.extra.is_empty());
        let whole =
            BuildRecipe { main: main.clone(), compiled, others, package_folder, ..recipe.clone() };
        let spare =
            has_other_code.then(|| BuildRecipe { compiled: without_mains, ..whole.clone() });
        program.recipes.extend([whole].into_iter().chain(spare));
        Ok(())
    }

    /// A test's main function comes first, then `main`, and then the staff's.
    fn choose_main<'a>(
        &self,
        laid: &LaidFiles<'a>,
        staff: &[&StaffFile],
        base: &Path,
        own_main: Option<&'a PathBuf>,
    ) -> Result<&'a PathBuf, String> {
        let mains =
            Vec::from_iter(laid.staff.iter().zip(staff).filter(|(name, _)| laid.has_main(name)));
        let mut in_tests =
            mains.iter().filter(|(_, file)| self.extra.iter().any(|it| it.name == file.name));
        if let Some((name, file)) = in_tests.next() {
            let command = self.assignment.tests.as_ref().and_then(|tests| tests.command());
            let is_one_program = command.is_some_and(|it| it.words.mentions("{exe}"));
            return match in_tests
                .find(|(_, other)| is_one_program && other.is_hidden == file.is_hidden)
            {
                Some((other, _)) => Err(format!(
                    "The test files {} and {} both have a main function, and only one would run; staff must join them",
                    text::path(name),
                    text::path(other)
                )),
                None => Ok(name),
            };
        } else if let Some(declared) = &self.assignment.main {
            let found = laid.all().find(|name| name.ends_with(declared));
            return found.ok_or_else(|| {
                format!("The program has no {} to start from", text::path(declared))
            });
        }
        let is_called_main = |name: &&PathBuf| {
            laid.is_source(name)
                && name.parent() == Some(base)
                && ["main", "__main__"].contains(&&*files::stem(name).to_lowercase())
                && laid.code(name).has_main() != Some(false)
        };
        match (laid.staff.iter().find(is_called_main), own_main, &mains[..]) {
            (Some(name), ..) => Ok(name),
            (None, Some(own), _) if laid.recipe.language.several_mains => Ok(own),
            (None, _, [(name, _)]) => Ok(name),
            (None, None, [_, _, ..]) if self.extra.is_empty() => {
                Err("Several provided files have a main function; staff must set `main`".to_owned())
            }
            _ => {
                match Vec::from_iter(
                    laid.staff.iter().filter(|it| self.extra.is_empty() && laid.is_a_driver(it)),
                )[..]
                {
                    [] => Ok(&laid.kept[0]),
                    [driver] => Ok(driver),
                    _ => Err("Several provided files import the program; staff must set `main`"
                        .to_owned()),
                }
            }
        }
    }

    fn language_with_flags(
        &self,
        language: &Arc<Language>,
        is_staffs_makefile: bool,
    ) -> Arc<Language> {
        let takes_flags =
            is_staffs_makefile || (language.markers.is_empty() && !language.is_script());
        if !takes_flags {
            return Arc::clone(language);
        }
        let mut changed = language.with_flags(&self.assignment.compile_flags);
        if is_staffs_makefile {
            changed.allow_leak_checks();
        }
        Arc::new(changed)
    }
}

/// The names of one build's files.
struct LaidFiles<'a> {
    /// Knows where each file is, but still starts from the student's own main file.
    recipe: &'a BuildRecipe,
    /// The student's.
    kept: &'a [PathBuf],
    staff: &'a [PathBuf],
}

impl<'a> LaidFiles<'a> {
    fn all(&self) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
        self.staff.iter().chain(self.kept)
    }

    fn code(&self, name: &Path) -> SourceText<'a> {
        SourceText::read(&self.recipe.path_of(name), &self.recipe.language)
    }

    fn is_source(&self, name: &Path) -> bool {
        self.recipe.language.compiles(&files::extension(name))
    }

    fn has_main(&self, name: &Path) -> bool {
        self.is_source(name) && self.code(name).has_main() == Some(true)
    }

    /// Whether it is a script that does something by itself, and imports a student's file.
    fn is_a_driver(&self, name: &Path) -> bool {
        if !self.recipe.language.is_script() || !self.is_source(name) {
            return false;
        }
        let code = self.code(name);
        let imports = code.imports();
        let mut words = imports.iter().flat_map(|it| it.split([' ', ',', '.', '/', '\r']));
        !code.is_library() && words.any(|word| self.kept.iter().any(|own| files::stem(own) == word))
    }

    /// Splits the files besides `main` into those for the compiler's command line, and the rest.
    fn linked_and_others(&self, main: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let BuildRecipe { language, main: own_main, compiled, .. } = self.recipe;
        let sources = self.all().filter(|name| self.is_source(name));
        let imports = Vec::from_iter(sources.flat_map(|name| self.code(name).imports()));
        let is_included = |name: &Path| {
            imports.iter().any(|it| Some(files::name(it.as_ref()).as_ref()) == name.file_name())
        };
        self.all().filter(|name| *name != main).cloned().partition(|name| {
            let is_wanted = match self.staff.contains(name) {
                true => language.several_mains || !self.has_main(name),
                false => name == own_main || compiled.contains(name),
            };
            is_wanted
                && language.takes_several_files()
                && self.is_source(name)
                && !is_included(name)
        })
    }

    /// An error in a file that takes nothing from the student's cannot be the student's.
    fn staff_fault_clues(&self, main: &PathBuf, compiled: &[PathBuf]) -> Vec<CompileClue> {
        let language = &self.recipe.language;
        let is_own_unit =
            |name: &PathBuf| compiled.contains(name) || !language.uses(&files::extension(name));
        if !language.compile.mentions("{header_dirs}") || !self.kept.iter().all(is_own_unit) {
            return Vec::new();
        }
        let clue = |name: &PathBuf| CompileClue {
            sign: format!(r"(?m)^\./{}:\d+:\d+: error", regex::escape(&name.to_string_lossy()))
                .into(),
            cause: format!("The staff's {} does not compile", text::path(name)),
            blames_staff: true,
        };
        compiled.iter().chain([main]).filter(|name| self.staff.contains(name)).map(clue).collect()
    }
}

/// Whether a student's file would be found in place of a staff file, as `util/__init__.py` is of
/// `util.py`.
fn is_shadowed(name: &Path, staff: &[&StaffFile], assignment: &Assignment) -> bool {
    let is_its_package = |file: &&StaffFile| {
        files::extension(&file.name) == "py"
            && name.ancestors().skip(1).any(|it| it.file_name() == file.name.file_stem())
    };
    staff.iter().any(|file| file.name == name)
        || (!assignment.lists(name)
            && (assignment.replaces(name)
                || staff.iter().any(is_its_package)
                || (name.ends_with(PYTEST_HOOKS) && assignment.tests.is_some())))
}
