"""The preprocessor: includes, macros and conditions."""
