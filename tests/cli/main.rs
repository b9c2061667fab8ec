//! Tests that drive the real binary, with real compilers and real files.

mod support;

mod bless;
mod class;
mod comparison;
mod config;
#[cfg(not(portable_sandbox))]
mod confinement;
mod languages;
mod lifetime;
mod limits;
mod reports;
mod shipped;
mod submissions;
mod suites;
