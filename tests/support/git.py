"""Throwaway git repositories."""

import subprocess


def commit(folder):
    """Commit everything in a folder, which becomes a repository if it is none, and return the commit's id."""
    identity = ["-c", "user.name=opgen", "-c", "user.email=opgen@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "--allow-empty", "-qm", "Snapshot"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, text=True).strip()
