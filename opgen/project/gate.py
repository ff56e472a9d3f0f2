from opgen.project.known_findings import KnownWarnings

__all__ = ["KnownWarnings"]
