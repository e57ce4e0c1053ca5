"""The tables and figures of both papers, computed again."""
