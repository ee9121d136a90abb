"""What translation tools say of a translation: is it approved, a draft, a machine's, or locked?"""
