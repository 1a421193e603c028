//! The three imports that the WIT gives the component. Each checks the call's grants before it acts.

mod files;
mod locks;
mod tools;
