"""Stand-ins for CANN's `OpDef` API, which record the calls that a def makes."""
