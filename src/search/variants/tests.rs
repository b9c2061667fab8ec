use proptest::prelude::*;

use super::of;

#[track_caller]
fn offers(input: &str, variant: &str) {
    assert!(
        of(input.as_bytes(), 0).any(|offered| offered == variant.as_bytes()),
        "{variant:?} is not offered for {input:?}"
    );
}

#[test]
fn a_count_follows_what_it_counts() {
    offers("4\n10 20 30 40\n", "2\n30 40\n");
    offers("4\n10\n20\n30\n40\n", "3\n10\n30\n40\n");
    offers("3 10 20 30\n", "2 10 30\n");
    offers("6\n(())()\n", "4\n()()\n");
    offers("5\nabcde\n", "4\nabde\n");
    offers("3\n10 20 30\n40 50 60\n", "2\n10 30\n40 60\n");
    offers("3 2\n10 20 30\nask 1\nset 2 5\n", "3 1\n10 20 30\nset 2 5\n");
    offers("2\n70\n80\n3\n10\n20\n30\n", "2\n70\n80\n2\n10\n30\n");
}

#[test]
fn a_grid_loses_whole_rows_and_columns() {
    offers("2 3\n#.#\n..#\n", "2 2\n##\n.#\n");
    offers("2 3\n#.#\n..#\n", "1 3\n..#\n");
    offers("3\n11 12 13\n21 22 23\n31 32 33\n", "2\n11 13\n31 33\n");
}

#[test]
fn one_of_several_tests_goes_whole() {
    offers("2\n2\n50 60\n3\n70 80 90\n", "1\n3\n70 80 90\n");
    offers("2\n9 1\n7 8\n9 2\n5 6\n6 7\n", "1\n9 2\n5 6\n6 7\n");
}

#[test]
fn numbers_that_name_items_are_kept_in_range() {
    offers("5\n1 1 3 4\n", "4\n1 2 3\n");
    offers("9 2\n4 9 70\n9 6 80\n", "9 2\n1 3 70\n3 2 80\n");
    offers("4\n2 4 1 3\n", "3\n3 1 2\n");
    offers("4\n1 2\n1 3\n3 4\n", "3\n1 2\n2 3\n");
    offers("4 1\n10 20 30 40\n3 4\n", "2 1\n30 40\n1 2\n");
}

#[test]
fn numbers_move_towards_zero_alone_or_together() {
    offers("3\n70 -80 0\n", "3\n1 1 0\n");
    offers("3\n70 20 5\n", "2\n90 5\n");
    offers("-700 x\n", "700 x\n");
    offers("900 900\n", "1 1\n");
    offers("900 900\n", "900 899\n");
}

proptest! {
    #![proptest_config(crate::reference::testing::seeded(300))]

    #[test]
    fn any_text_has_a_finite_fixed_series_of_variants(input in "([0-4] {0,2}|-?[0-9]{1,40} |[a#é]{1,3}|\r?\n){0,24}", skipped in 0..50_usize) {
        let all: Vec<Vec<u8>> = of(input.as_bytes(), 0).take(100_000).collect();
        prop_assert!(all.len() < 100_000);
        prop_assert!(of(input.as_bytes(), skipped).eq(all.into_iter().skip(skipped)));
    }
}
