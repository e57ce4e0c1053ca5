"""The claims that `eaexact prove` verifies, a package for each source."""

__all__ = ["motoki", "mahfoud", "classical"]
