use crate::support::Folder;

/// What bash offers for the last word of the line, through the function that the script registers.
fn offered(line: &str) -> Vec<String> {
    let script = r#"
        source <(grader completions bash)
        read -r _ finder _ < <(complete -p grader | grep -o -- '-F .*')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        "$finder" grader "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[@]}""#;
    let folder = Folder::new();
    folder.write("grader.toml", "");
    let ran = folder.shell(&format!("COMP_WORDS=({line}){script}")).exits(0);
    ran.stdout.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_flags_values_and_files() {
    assert_eq!(offered("grader gr"), ["grade"]);
    assert_eq!(offered("grader run --fail"), ["--fail-fast"]);
    assert_eq!(offered("grader grade --fail"), [""; 0]);
    assert_eq!(offered("grader grade class --sandbox ''"), ["auto", "full", "basic", "off"]);
    assert_eq!(offered("grader schema co"), ["config"]);
    assert_eq!(offered("grader run --config gra"), ["grader.toml"]);
}

#[test]
fn every_shell_gets_the_flags_and_an_unknown_one_gets_the_list() {
    let folder = Folder::new();
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        folder.grader(&format!("completions {shell}")).exits(0).says("fail-fast");
    }
    folder.grader("completions csh").exits(2).says("bash, elvish, fish");
}

#[test]
fn the_one_man_page_has_each_command_with_its_own_flags() {
    let folder = Folder::new();
    let page = folder.grader("man").exits(0).stdout.replace("\\-", "-");
    assert_eq!(page.matches("\n.TH ").count(), 1);
    let section = |heading: &str| {
        let (_, rest) = page.split_once(&format!("\n.SH {heading}\n")).expect(heading);
        rest.split("\n.SH ").next().unwrap()
    };

    let help = folder.grader("-h").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<&str> = listed
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 14, "{help}");
    for command in commands {
        let own = section(&format!("\"GRADER {}\"", command.to_uppercase()));
        let help = folder.grader(&format!("{command} -h")).stdout;
        let flags = help.lines().filter_map(|line| {
            line.get(6..).filter(|rest| rest.starts_with("--"))?.split([' ', '.']).next()
        });
        for flag in flags {
            let bold = format!("\\fB{flag}\\fR");
            assert!(
                own.contains(&bold) != section("DESCRIPTION").contains(&bold),
                "{command} {flag}"
            );
        }
    }
    assert!(section("\"GRADER RUN\"").contains("\\fB--fail-fast\\fR"));
    assert!(section("\"EXIT STATUS\"").contains("130"));
    assert!(section("FILES").contains("grader.toml"));
    assert!(section("ENVIRONMENT").contains("NO_COLOR"));
}

#[test]
#[ignore = "needs groff"]
fn groff_sets_the_man_page_without_a_warning() {
    let line = "set -o pipefail; grader man | groff -man -ww -k -Tutf8 -P-cbou -rLL=100n";
    let ran = Folder::new().shell(line).exits(0);
    assert_eq!(ran.stderr, "");
    ran.says("GRADER(1)")
        .says("User Commands")
        .says("grader grade [OPTIONS] <SUBMISSIONS>...\n")
        .says("each problem's reference\n")
        .says("130  interrupted\n");
}
