"""Dictionaries and termbases: LIFT, Toolbox and TBX, and which of their languages to take."""
