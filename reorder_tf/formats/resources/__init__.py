"""The resource files of apps, which hold texts under keys: JSON, ARB, and those of Android and Apple."""
