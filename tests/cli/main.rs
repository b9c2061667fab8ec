//! Tests that drive the real binary, with real compilers and real files.

mod support;

mod blame;
mod bless;
mod cache;
mod check;
mod checkers;
mod ci;
mod class;
mod comparison;
mod config;
#[cfg(not(portable_sandbox))]
mod confinement;
mod export;
mod formats;
mod generate;
mod gradebook;
mod hardship;
mod history;
mod html;
mod intake;
mod languages;
mod lifetime;
mod limits;
mod lms_gradebooks;
mod lms_names;
mod mangled;
mod manuals;
mod out;
mod packages;
mod redaction;
mod regrade;
mod regression;
mod reports;
mod schemas;
mod scoring;
mod shards;
mod shipped;
mod shipped_stress;
mod slips;
mod slurm;
mod stress;
mod submissions;
mod suites;
mod watch;
