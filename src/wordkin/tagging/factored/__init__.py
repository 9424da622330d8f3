"""A CRF for large tag sets, which scores a tag by its parts and prunes its lattice, after MarMoT."""
