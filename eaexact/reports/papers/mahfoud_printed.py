"""The numbers that Mahfoud prints, as text with his digits.

Samir W. Mahfoud, "Finite Markov Chain Models of an Alternative Selection Strategy for the Genetic
Algorithm", Tables 1 to 5.
"""

from typing import NamedTuple

# Tables 1, 2 and 3, by the number of classes that remain (ABS): the expected generations at
# infinite temperature from an even start, by (size, classes). A blank cell has no entry.
DRIFT_TIMES = {
    2: {
        **{(4, 3): "1.864", (4, 4): "2.418"},
        **{(6, 3): "3.873", (6, 4): "4.844", (6, 5): "5.443", (6, 6): "5.859"},
        **{(8, 3): "7.698", (8, 4): "9.599", (8, 5): "10.275"},
        **{(10, 3): "15.175", (10, 4): "17.946", (10, 5): "19.233"},
        **{(12, 3): "29.678", (12, 4): "33.768"},
        **{(18, 3): "226.567", (24, 3): "1828.879", (36, 3): "129118.006"},
    },
    3: {
        **{(4, 4): "1.149"},
        **{(6, 4): "1.659", (6, 5): "2.188", (6, 6): "2.596"},
        **{(8, 4): "2.641", (8, 5): "3.360"},
        **{(10, 4): "3.787", (12, 4): "5.411"},
    },
    4: {
        **{(6, 5): "1.179", (6, 6): "1.435"},
        **{(8, 5): "1.509", (10, 5): "2.141", (12, 5): "2.722"},
    },
}
RUNS = 5000  # behind each sample


class Sample(NamedTuple):
    """A row of Table 4 or 5: three classes, until two remain."""

    mean: str
    expected: str  # by the Markov chain
    low: str  # the 95% confidence interval
    high: str
    deviation: str


# By size. The runs are at T = 5000, and the expected mean at infinite temperature.
TABLE_4 = {
    4: Sample("1.8304", "1.8641", "1.80", "1.86", "1.0429"),
    6: Sample("3.8290", "3.8727", "3.74", "3.91", "3.0595"),
    8: Sample("7.6674", "7.6981", "7.48", "7.86", "6.9249"),
    10: Sample("14.8960", "15.1752", "14.50", "15.29", "14.2277"),
    12: Sample("30.1126", "29.6777", "29.31", "30.91", "28.8529"),
    18: Sample("231.2022", "226.5667", "224.71", "237.69", "234.2339"),
    24: Sample("1810.4540", "1828.8790", "1759.29", "1861.62", "1845.8005"),
}
# By size, at T = 2 with energies 0, 1 and 2.
TABLE_5 = {
    4: Sample("1.6704", "1.6997", "1.64", "1.70", "1.0878"),
    6: Sample("3.3388", "3.3140", "3.26", "3.41", "2.7033"),
    8: Sample("5.3716", "5.3563", "5.24", "5.50", "4.6513"),
    10: Sample("8.5318", "8.4654", "8.32", "8.74", "7.6720"),
    12: Sample("13.5386", "13.3931", "13.20", "13.88", "12.2385"),
    18: Sample("46.0360", "45.9392", "44.79", "47.28", "44.8253"),
    24: Sample("159.0438", "157.8056", "154.74", "163.35", "155.2366"),
    36: Sample("1938.4614", "1930.9141", "1885.43", "1991.49", "1913.0984"),
}
