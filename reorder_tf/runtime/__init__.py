"""What any long program needs of its machine: storage, progress, deadlines and devices."""
