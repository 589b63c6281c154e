"""The ways in which many documents come in and go out: files, frames, jobs and watched tables."""
