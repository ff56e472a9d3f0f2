"""The ways to get a first spec: `import` and `new`."""
