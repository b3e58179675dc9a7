from vqaforge.store.cache import Cache, Reject, Result


def test_results_are_found_by_key_and_a_damaged_file_is_forgotten(tmp_path):
    cache = Cache(tmp_path)
    reject = Reject("Tarn#table 2", "no-partner", "none", "Tarn")
    [first] = cache.write("pair/1", [Result("k1", "Tarn", b"pairs", 2, [reject], "note")])
    [second] = cache.write("pair/1", [Result("k2", "Velmo")])
    assert cache.index("pair/1") == {"k1": first, "k2": second}
    assert list(cache.payloads([first])) == [(first, b"pairs")]
    assert list(cache.rejects([first, second])) == [reject]
    assert cache.index("pair/2") == {}

    pack = cache.root / first.pack
    pack.write_bytes(pack.read_bytes().replace(b"PAR1", b"PAR2", 1))
    assert cache.index("pair/1") == {"k2": second}
