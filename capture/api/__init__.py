"""The lanes that ask a vendor's API. Nothing here imports an SDK until it is to be used."""
