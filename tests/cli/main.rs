//! Tests that drive the real binary, with real compilers and real files.

mod reviewing;
mod support;

mod adjustments;
mod blame;
mod bless;
mod cache;
mod check;
mod checkers;
mod choice;
mod ci;
mod class;
mod comparison;
mod config;
#[cfg(not(portable_sandbox))]
mod confinement;
mod copies;
mod course;
mod data_files;
mod export;
mod formats;
mod generate;
mod golden_suites;
mod gradebook;
mod hardship;
mod history;
mod html;
mod intake;
mod judging;
mod known_failures;
mod languages;
mod late;
mod lifetime;
mod limits;
mod lms_gradebooks;
mod lms_names;
mod mangled;
mod manuals;
mod out;
mod package_checks;
mod package_scores;
mod packages;
mod projects;
mod prompts;
mod redaction;
mod regrade;
mod regression;
mod remembering;
mod reports;
mod returning;
mod review;
mod rules;
mod schemas;
mod scoring;
mod shards;
mod shipped;
mod shipped_stress;
mod slips;
mod slurm;
mod staff_files;
mod stored_commands;
mod stress;
mod submissions;
mod suites;
#[cfg(not(portable_sandbox))]
mod supervised;
#[cfg(not(portable_sandbox))]
mod ulimits;
mod unit_tests;
#[cfg(not(portable_sandbox))]
mod valid_programs;
mod watch;
mod week;
