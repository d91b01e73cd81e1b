"""What users test their panels with."""
