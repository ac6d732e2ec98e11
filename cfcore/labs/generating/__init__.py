"""The workings of the generator, the certificate and the repair."""
