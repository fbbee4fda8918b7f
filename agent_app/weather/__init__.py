"""Forecasts, places and time zones from Open-Meteo."""
