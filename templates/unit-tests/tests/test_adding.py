import unittest

from adding import add


class Adding(unittest.TestCase):
    def test_small(self):
        self.assertEqual(add(2, 3), 5)
