use model::Code;

#[link(name = "m")]
unsafe extern "C" {
    safe fn scalbn(value: f64, exponent: i32) -> f64;
}

deskhand_libraries::on_demand!("libm.so.6" => [scalbn not_in_this_version]);

#[test]
fn a_call_reaches_the_library_with_its_arguments() {
    for _ in 0..2 {
        load_libraries().unwrap();
        assert_eq!(scalbn(std::hint::black_box(1.5), 4), 24.0);
    }
}

#[test]
fn a_missing_library_is_named_with_its_package() {
    let error = deskhand_libraries::load("libabsent.so.7", &[]).unwrap_err();
    assert_eq!(error.code, Code::Disabled);
    assert!(error.message.contains("libabsent.so.7: cannot open"), "{}", error.message);
    assert!(format!("{error:?}").contains("the package libabsent7."), "{error:?}");
}
