"""The rules that draft codes for a person to decide on.

The basis of a draft is stored in the study and compared on the next run, so its wording is data.
"""
