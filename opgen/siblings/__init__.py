"""Readers of the hand-written files beside a def. They read whole files and judge nothing."""
