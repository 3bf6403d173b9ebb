"""Print the table of everyday calls, or some of its rows."""

from argparse import ArgumentParser

from threadpoolctl import threadpool_limits

from benchmarks.everyday import TOPICS, workloads
from benchmarks.measuring import everyday_table, measure_everyday

parser = ArgumentParser("python -m benchmarks.everyday", description=__doc__)
parser.add_argument("topic", nargs="?", choices=TOPICS)
parser.add_argument("-k", default="", metavar="TEXT", help="only the rows whose names have this")
parser.add_argument("--rounds", type=int, default=5, help="turns of 30 ms for each call")
options = parser.parse_args()

topics = [options.topic] if options.topic else TOPICS
chosen = [row for topic in topics for row in workloads(topic) if options.k in row.name]
with threadpool_limits(1):
    print(everyday_table([measure_everyday(workload, options.rounds) for workload in chosen]))
