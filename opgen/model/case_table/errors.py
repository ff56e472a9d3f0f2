"""Why a case cannot be a row."""


class UnwritableError(Exception):
    def __init__(self, reason: str, hint: str) -> None:
        super().__init__(reason)
        self.hint = hint
