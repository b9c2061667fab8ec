//! Calls Go's compiler and linker directly, with the usual standard packages compiled once.

use std::path::PathBuf;

use crate::build::compile::{Compilation, Prepare};
use crate::build::sources::Sources;
use crate::model::Words;
use crate::sandbox::Worker;

/// A program that imports any other fails here, and is left to `go build`.
const PACKAGES: &str = "bufio bytes cmp container/heap container/list errors fmt io io/ioutil log maps math \
    math/big math/bits math/rand os regexp slices sort strconv strings sync time unicode unicode/utf8";

/// The compiler is told only of the packages above, lest it accept an import of an internal one.
const PREPARE: &str = r#"set -e
export GOCACHE="$PWD/cache"
"$0" env GOTOOLDIR > tools
"$0" list -e -export -deps -f '{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}' $1 > found
while read -r name file; do
  mkdir -p "std/$name" && cp "$file" "std/$name.a"
  echo "packagefile $name=.prepared/std/$name.a" >> all
  case " $1 " in *" $name "*) tail -n 1 all >> public ;; esac
done < found
rm -rf cache"#;

/// Without debugging tables, linking takes half the time. A panic still names its lines.
const BUILD: &str = r#"set -e
ln -s "$0" .prepared
read -r tools < .prepared/tools
"$tools/compile" -p main -complete -pack -importcfg .prepared/public -o .main.a "$1"
"$tools/link" -s -w -importcfg .prepared/all -o "$2" .main.a"#;

/// Only for one file, with nothing in it or in the environment that `go build` itself acts on.
pub fn shortcut(
    worker: &mut Worker<'_>,
    plain: Compilation<'_>,
    prepare: Prepare<'_>,
) -> Option<(Words, Option<PathBuf>)> {
    let (Sources { files, main, .. }, env) = (plain.sources, &plain.toolchain.language.env);
    let has_directive = ["//go:", "+build"]
        .iter()
        .any(|it| memchr::memmem::find(&files[main], it.as_bytes()).is_some());
    if files.len() > 1
        || has_directive
        || env.get("GOFLAGS").is_some_and(|flags| flags != "-buildvcs=false")
    {
        return None;
    }
    let nothing = Sources::single("found", Vec::new());
    let folder =
        prepare(worker, &Words::of(["/bin/sh", "-c", PREPARE, "{tool}", PACKAGES]), &nothing)?;
    Some((Words::of(["/bin/sh", "-c", BUILD, "{prepared}", "{main}", "{exe}"]), Some(folder)))
}
