use crate::support::{Folder, SUM_SH};

#[test]
fn a_mistake_gets_its_file_line_and_mend() {
    let folder = Folder::with_sum();
    for (config, line, mend) in [
        ("[defaults]\ntiem = '2s'", 2, "did you mean `time`?"),
        ("\n[problem.sum]", 2, "did you mean `problems`?"),
        ("[problems.sun]", 1, "did you mean `sum`?"),
        ("[defaults]\n\ntime = 2s", 3, "quotes"),
        ("[defaults]\ntime = “2s”", 2, "straight quotes"),
        ("[defaults]\ntime = 'soon'", 2, "like 2s"),
        ("[defaults]\ntime = -1", 2, "like 2s"),
        ("[defaults]\nmemory = 256", 2, "256MiB"),
        ("[defaults]\ncompare = 'exakt'", 2, "did you mean `exact`?"),
        ("[problems.sum]\npoints = nan", 2, "not a number"),
        ("[problems.sum]\nreference = 'builtin:minion'", 2, "did you mean `minions`?"),
        ("[problems.sum]\nreference = 'ref.py'", 2, "ref.py does not exist"),
        ("cases = 'case'", 1, "does not exist"),
        ("[languages.pyton]\ntime_factor = 2", 1, "did you mean `python`?"),
        ("[languages.c]\ncompile = 'cc {source}'", 1, "did you mean `sources`?"),
        ("[sandbox]\nread = ['nowhere']", 2, "does not exist"),
    ] {
        folder
            .write("grader.toml", config)
            .grader("run -- echo 5")
            .exits(2)
            .says(&format!("grader.toml:{line}: "))
            .says(mend);
    }
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let config =
        "[problems.sum]\nnumber = 7\ntitle = \"Zoë's sum\"\nreference = 'ref.sh'\npoints = 2.5\n";
    let utf16 =
        [0xFF, 0xFE].into_iter().chain(config.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for saved in [
        config.into(),
        config.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{config}").into_bytes(),
        utf16,
    ] {
        let folder = Folder::with_sum();
        let ran = folder
            .write("ref.sh", SUM_SH)
            .write("grader.toml", saved)
            .judged("run")
            .exits(0)
            .says("7   Zoë's sum");
        assert_eq!(ran.student("reference")["score"], 2.5);
    }
}

#[test]
fn a_flag_beats_the_problem_which_beats_the_defaults_and_the_language_comes_last() {
    let folder = Folder::with_sum();
    folder.write("loop.sh", "while :; do :; done");
    let limit_of = |config: &str, flags: &str, limit: &str| {
        folder
            .write("grader.toml", config)
            .grader(&format!("run loop.sh {flags}"))
            .exits(1)
            .says(&format!("limit of {limit} of CPU"));
    };
    let defaults = "[defaults]\ntime = '30ms'\n";
    let problem = format!("{defaults}[problems.sum]\ntime = 0.04\n");
    limit_of(defaults, "", "30 ms");
    limit_of(&problem, "", "40 ms");
    limit_of(&problem, "--time 50ms", "50 ms");
    limit_of(&format!("{problem}[languages.shell]\ntime_factor = 2"), "--time 50ms", "100 ms");
}

#[test]
fn the_cases_flag_reads_no_config_unless_one_is_named() {
    let folder = Folder::with_sum();
    folder.write("grader.toml", "broken =");
    folder.grader("run --cases cases -- echo 5").exits(0);
    folder
        .grader("run --cases cases --config grader.toml -- echo 5")
        .exits(2)
        .says("grader.toml:1");
}
