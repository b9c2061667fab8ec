import unittest

from adding import add


class More(unittest.TestCase):
    def test_negative(self):
        self.assertEqual(add(-7, 2), -5)
