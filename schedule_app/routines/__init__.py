"""Looking back on routines: the month grid and the record for a doctor."""
