from tools.bench.detent import measure

measure()
