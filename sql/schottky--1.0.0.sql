\echo Use "CREATE EXTENSION schottky" to load this file. \quit
