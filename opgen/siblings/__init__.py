"""Readers of the hand-written files beside a def. They read whole files and do not check them."""
