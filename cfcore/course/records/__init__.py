"""What leaves the course or outlives it: grade files, one student's data, backups and next term."""
