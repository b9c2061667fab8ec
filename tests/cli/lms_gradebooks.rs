//! From each LMS's download to its own gradebook: groups, translations, maxima and lateness.

use crate::support::{Folder, Ran};

const RIGHT: &str = "echo 5";
const WRONG: &str = "echo 6";

struct Course(Folder);

fn course(entries: &[(&str, &str)]) -> Course {
    let folder = Folder::with_sum();
    folder.zip("all.zip", entries);
    Course(folder)
}

impl Course {
    /// In `book`, `{7}` is an empty cell that must become `7`.
    fn grade(&self, book: &str, flags: &str) -> Ran {
        self.0.write("book.csv", regex::regex!(r"\{[^}]*\}").replace_all(book, "").as_bytes());
        self.0
            .grader(&format!("grade all.zip --sandbox off --gradebook book.csv --out out {flags}"))
    }

    #[track_caller]
    fn fills(&self, book: &str, flags: &str) -> Ran {
        let ran = self.grade(book, flags).exits(0);
        assert_eq!(self.0.read("out/gradebook.csv"), book.replace(['{', '}'], ""), "{}", ran.all());
        ran
    }

    fn late_column(&self) -> String {
        let grades = self.0.read("out/grades.csv");
        Vec::from_iter(grades.lines().skip(1).map(|line| line.split(',').nth(2).unwrap())).join("|")
    }
}

#[test]
fn a_moodle_groups_mark_goes_to_its_members_and_not_to_whoever_has_its_number() {
    let course = course(&[
        ("Red 1_13_assignsubmission_file/sum.sh", RIGHT),
        ("B amp; W_12_assignsubmission_file/sum.sh", WRONG),
        ("Default group_assignsubmission_file/sum.sh", RIGHT),
    ]);
    let english = "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed\n\
        Participant 11,Ann Abel,Submitted,Red_1,{10},10.00,Yes\n\
        Participant 12,Bob Bloom,Submitted,Red_1,{10},10.00,Yes\n\
        Participant 13,Cy Cole,Submitted – 2 mins late,B & W,{0},10.00,Yes\n\
        Participant 14,Di Dunn,Submitted,Default group,{10},10.00,Yes\n\
        Participant 15,Ed Eden,No submission,Green,,10.00,Yes\n";
    course.fills(english, "").says("Each member of a group").says("nothing in (1)");
    assert_eq!(course.late_column(), "true|false|false");
    let german = "ID,Name,Status,Gruppe,Note,Maximum,Offen,Bewertet\n\
        Teilnehmer/in12,Bob Bloom,Abgegeben,Red_1,{10},10.00,Ja,-\n\
        Teilnehmer/in13,Cy Cole,Abgegeben,B & W,{0},10.00,Ja,-\n";
    course.fills(german, "");
    let without_groups = "Identifier,Full name,Grade,Maximum grade,Grade can be changed\nParticipant 12,Bob Bloom,,10.00,Yes\n";
    course.grade(without_groups, "").exits(2).says("its number may be a group's");
}

#[test]
fn a_moodle_row_with_another_name_is_left() {
    let names = ["Ann Abel_11", "Bob Bloom_12", "Cy Cole_13"]
        .map(|name| format!("{name}_assignsubmission_file/sum.sh"));
    let book = "Identifier,Full name,Grade,Maximum grade,Grade can be changed\nParticipant 11,Ann Abel,{5},5,Yes\n\
        Participant 12,Zed Zorn,,5,Yes\nParticipant 13,Cy Cole-Dunn,{5},5,Yes\n";
    course(&names.each_ref().map(|name| (&**name, RIGHT)))
        .fills(book, "")
        .says("match no row (1):\n  12 Bob Bloom");
}

#[test]
fn a_translated_worksheet_may_have_student_numbers_and_due_dates() {
    let course = course(&[
        ("Ann_11_assignsubmission_file/sum.sh", RIGHT),
        ("Bob_12_assignsubmission_file/sum.sh", WRONG),
    ]);
    let date = "\"Montag, 2. März 2026, 09:15\"";
    let book = format!(
        "ID,Name,E-Mail,Matrikel,Status,Frist,Note,Maximum,Offen,Abgegeben,Bewertet\n\
        Teilnehmer/in11,Ann,a@example.edu,700101,Abgegeben - 2 Tage später,{date},{{10}},\"10,00\",Ja,{date},-\n\
        Teilnehmer/in12,Bob,b@example.edu,700102,Abgegeben - Verlängert bis 9. März 2026,{date},{{0}},\"10,00\",Ja,{date},-\n"
    );
    course.fills(&book, "");
    assert_eq!(course.late_column(), "true|false");
    assert!(
        course
            .0
            .read("out/feedback/11.txt")
            .contains("Handed in: 2026-03-02T09:15:00\nHanded in late")
    );

    course.0.grader("grade all.zip --sandbox off --out out").exits(0);
    assert_eq!(course.late_column(), "|");
}

#[test]
fn a_translated_blackboard_gradebook_is_read_by_its_shape() {
    let course = course(&[("ann/sum.sh", RIGHT), ("bob/sum.sh", WRONG)]);
    let book = |display| {
        format!(
            "Apelido\tNome\tNome de utilizador\tTotal [Pontos: até 10 Pontuação] |1\tProva 1 [Pontos: 10 {display}] |2\n\
        Abel\tAnn\tann\t\t{{10}}\nBloom\tBob\tbob\t\t{{0}}\n"
        )
    };
    course.fills(&book("Pontuação"), "--column 'Prova 1'");
    course.grade(&book("Pontuação"), "--column Total").exits(2).says("calculates");
    course.grade(&book("Percentagem"), "--column 'Prova 1'").exits(2).says("--out-of");
}

#[test]
fn a_brightspace_gradebook_is_scaled_and_matched_by_id_or_by_a_name_that_one_row_has() {
    let book = |marks: [&str; 4]| {
        format!(
            "OrgDefinedId,Username,Last Name,First Name,Lab 2 Points Grade <Numeric MaxPoints:10 Weight:25>,Lab 2 Scheme Symbol,End-of-Line Indicator\n\
        #7301,#ann,O'Abel,Ann,{},,#\n#7302,#bob,Bloom,Bob,{},,#\n#7303,#cy1,Cole,Cy,{},,#\n#501,#cy2,Cole,Cy,{},,#\n",
            marks[0], marks[1], marks[2], marks[3]
        )
    };
    let by_id = course(&[("7301/sum.sh", RIGHT), ("7302/sum.sh", WRONG)]);
    by_id.fills(&book(["{10}", "{0}", "", ""]), "--column 'Lab 2'");
    by_id.grade(&book([""; 4]), "--column 'Lab 2 Scheme Symbol'").exits(2).says("takes no points");
    let by_name = course(&[
        ("501-88 - Ann O'Abel - Mar 2, 2026 915 AM/sum.sh", RIGHT),
        ("502-88 - bob Bloom, Bob - Mar 2, 2026 915 AM/sum.sh", WRONG),
        ("503-88 - Cy Cole - Mar 2, 2026 915 AM/sum.sh", RIGHT),
    ]);
    by_name
        .fills(&book(["{10}", "{0}", "", ""]), "--column 'Lab 2'")
        .says("503 Cy Cole: line 4 and line 5");
}

#[test]
fn a_github_roster_shows_where_the_slug_ends() {
    let roster = "identifier,github_username,github_id,name,Lab\ns1,Ann-A,1,Ann,{100}\ns2,bob,2,Bob,{0}\ns3,a,3,Al,\n";
    let students = course(&[("lab-1-ann-a/sum.sh", RIGHT), ("lab-1-bob/sum.sh", WRONG)]);
    students.fills(roster, "--column Lab");
    course(&[("lab-1-ann-a/sum.sh", RIGHT)])
        .grade(roster, "--column Lab")
        .exits(2)
        .says("no submission matches");
    let shared_start = course(&[("lab-cs-ann/sum.sh", RIGHT), ("lab-cs-bob/sum.sh", WRONG)]);
    shared_start.fills("username,Lab\ncs-ann,{100}\ncs-bob,{0}\nann,\n", "--lms github");

    course(&[("lab-team-1/sum.sh", RIGHT), ("lab-team-2/sum.sh", WRONG)])
        .grade(roster, "--column Lab")
        .exits(2)
        .says("no submission matches");

    let teams = course(&[("lab-red-team/sum.sh", RIGHT), ("lab-blue/sum.sh", WRONG)]);
    teams.fills(
        "github_username,group_name,Lab\nann,Red Team,{100}\nbob,Red Team,{100}\ncy,Blue,{0}\n",
        "",
    );
    let grades = "github_username,student_repository_name,submission_timestamp,points_awarded,points_available\n\
        ann,lab-red-team,2026-03-02 09:15:00 UTC,{5},5\ncy,lab-blue,,{0},5\n";
    teams.fills(grades, "--column points_awarded");
    assert!(teams.0.read("out/results.json").contains("2026-03-02T09:15:00Z"));
}

#[test]
fn a_column_of_groups_gives_each_member_the_mark() {
    let book =
        "id,Group,Lab\n1,Team 1,{100}\n2,Team 1,{100}\n3,Team 2,{0}\n4,Team 3-1,\n5,Team 31,\n";
    let canvas = [
        ("team1_101_1_sum.sh", RIGHT),
        ("team_2_103_902_sum.sh", WRONG),
        ("team31_104_903_sum.sh", RIGHT),
    ];
    course(&canvas).fills(book, "--id-column Group").says("do not pair one to one (1)");
    let attempt = |group| format!("Lab_{group}_attempt_2026-03-02-09-00-00_sum.sh");
    course(&[(&attempt("Team 1"), RIGHT), (&attempt("Team 2"), WRONG)])
        .fills(book, "--id-column Group");
}

#[test]
fn a_heading_with_an_unclear_number_needs_its_maximum_to_be_given() {
    let course = course(&[("ann/sum.sh", RIGHT), ("bob/sum.sh", WRONG)]);
    let book = "id,Lab 1 [10]\nann,{10}\nbob,{0}\n";
    course.grade(book, "--column 'Lab 1'").exits(2).says("book.csv").says("--out-of 10");
    assert!(!course.0.path("out").exists());
    course.fills(book, "--out-of 10");
    course.grade("id,Lab (5 pts)\nann,\n", "--out-of 10").exits(2).says("worth 5, not 10");
    course.fills("SID,Lab,Lab - Max Points\nann,{4},4.0\nbob,{0},4.0\n", "--column Lab");
}
