"""What people do to translations: read, correct, approve and undo."""
