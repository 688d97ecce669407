"""The Mark I's fixed layer, and pictures for its retina."""
