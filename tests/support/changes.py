"""What `opgen diff` reports, in short."""

import json


def changes(ws, *arguments):
    """Each change as text, with a `!` where it breaks."""
    result = ws.run("diff", *arguments, "--format", "json", status=None)
    report = json.loads(result.stdout)
    assert result.exit_code == report["breaking"] == any(change["breaking"] for change in report["changes"])
    return [_text(change) for change in report["changes"]]


def _text(change):
    text = f"{', '.join(change['socs'])}: {change['message']}" if change["socs"] else change["message"]
    return f"!{text}" if change["breaking"] else text
