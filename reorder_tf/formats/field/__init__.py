"""What linguists keep: FLEx and ELAN texts, LIFT and Toolbox dictionaries, and Bibles in USFM."""
