"""What is known or learnt about a language pair's words: translations, stems, negators, letters, spelling."""
