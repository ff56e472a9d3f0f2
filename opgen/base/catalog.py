"""Every rule id and its severity. Ids are public: they are never renamed, and docs/rules.md explains each."""

ERRORS = frozenset({
    # Any file
    "unreadable-file", "limit-exceeded",
    # YAML and the schema
    "yaml-syntax", "duplicate-key", "blank-value", "unknown-key", "missing-key", "wrong-type", "invalid-value",
    # The spec language
    "unknown-dtype", "unknown-format", "invalid-axis", "unused-axis", "reserved-name", "unknown-tensor",
    "duplicate-soc", "inexpressible-patch", "invalid-default", "invalid-binding", "invalid-support-check",
    "invalid-reference", "invalid-shape-rule", "invalid-case", "invalid-allow",
    # Hand-written C++
    "unsupported-cpp",
    # Mistakes that break CANN's build or runtime
    "unequal-lengths", "empty-list", "missing-dtype", "missing-format", "rival-lists", "repeated-list-entry",
    "bin-query-length", "invalid-to", "scalar-output", "invalid-follow", "invalid-init-value", "invalid-fall-back",
    "invalid-comment", "invalid-name",
    # Outputs
    "no-specs", "output-clash", "output-outside", "foreign-file", "unwritable-file", "stale-output", "missing-output",
    "orphaned-output", "invalid-region", "orphaned-region", "invalid-template",
    # PyTorch
    "duplicate-binding",
    # Commands
    "spec-exists", "import-mismatch",
    # Testing
    "kernel-error", "shape-mismatch", "dtype-mismatch", "value-mismatch", "call-rejected", "call-accepted",
    "torch-error", "torch-mismatch", "nothing-tested", "infershape-crash", "infershape-unset", "infershape-unknowns",
    "infershape-differs",
})  # fmt: skip

WARNINGS = frozenset({
    # What breaks only when op_build also writes the aclnn API
    "aclnn-value-depend", "aclnn-int64-twin", "aclnn-contiguous", "aclnn-shape-depend", "aclnn-attr-type",
    "aclnn-version", "aclnn-hccl-group", "aclnn-name-clash", "aclnn-unknown-type",
    # Accepted by CANN, but usually a mistake
    "required-default", "repeated-signature", "unknown-shape-format-length", "in-place-mismatch", "ignored-setting",
    "stale-follower", "unknown-soc", "unknown-config-key", "empty-config", "no-engine", "op-name-style",
    "override-drops-setting", "override-adds-tensor", "unused-config", "repeated-declaration", "repeated-soc",
    "undefined-name",
    # Hand-written files that disagree with the def
    "proto-names", "proto-optionality", "proto-attr-type", "proto-default", "proto-dtypes", "kernel-list-names",
    "kernel-list-optionality", "kernel-list-missing", "kernel-list-extra", "kernel-list-soc", "unreadable-sibling",
    # A project as a whole
    "ignored-file", "duplicate-op", "duplicate-prototype",
    # Import
    "not-carried-over", "not-adopted", "shapes-not-adopted", "unlisted-spec", "build-flag",
    # Shape and dtype inference
    "duplicate-inference", "missing-shape-range", "dtype-not-inferred",
    # PyTorch
    "binding-not-generated", "binding-default", "binding-incomplete",
    # Testing
    "not-tested", "infershape-checks-differ",
    # Tests
    "cases-incomplete", "unusable-tolerance",
    # Names and settings that CANN's build refuses or misreads
    "builtin-name", "reserved-attribute", "input-init-value", "multiline-default",
    # More of the op's other files
    "kernel-list-op-type", "kernel-list-attrs", "kernel-list-file-name", "readme-chip", "readme-dtypes", "cmake-chip",
    "csv-attribute", "csv-tensor-count", "csv-signature", "readme-parameter",
    # Lint's own settings, and diff
    "unused-baseline-entry", "not-compared",
})  # fmt: skip

# These are reported only if a project enables them, or a command selects them.
OFF_BY_DEFAULT = frozenset({"builtin-name"})

# These report that something is missing. In a spec with schema errors, that is most likely the invalid part.
FOLLOW_ON_RULES = frozenset({
    "unused-axis", "unknown-tensor", "invalid-binding", "invalid-support-check", "missing-dtype", "invalid-to",
    "invalid-follow", "aclnn-hccl-group", "aclnn-version", "no-engine", "repeated-signature", "ignored-setting",
    "aclnn-value-depend", "aclnn-int64-twin", "in-place-mismatch", "undefined-name", "empty-config",
})  # fmt: skip
