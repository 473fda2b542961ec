"""Baskets that stay in Apache Spark. pyspark is imported only when a session is given."""
