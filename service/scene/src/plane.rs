//! Colours of a picture, by place.

use model::{Pixels, Rect};

/// Blue, green, red.
pub(crate) type Colour = [u8; 3];

pub(crate) fn distance(one: Colour, other: Colour) -> u8 {
    one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).max(one[2].abs_diff(other[2]))
}

pub(crate) fn brightness([blue, green, red]: Colour) -> i32 {
    (29 * i32::from(blue) + 150 * i32::from(green) + 77 * i32::from(red)) >> 8
}

/// Outside the picture, the nearest pixel's.
pub(crate) fn colour_at(pixels: &Pixels, x: i32, y: i32) -> Colour {
    let x = x.clamp(0, pixels.size.width - 1);
    let y = y.clamp(0, pixels.size.height - 1);
    let start = (y as usize * pixels.size.width as usize + x as usize) * 4;
    let pixel = &pixels.data[start..start + 3];
    [pixel[0], pixel[1], pixel[2]]
}

/// Row by row.
pub(crate) fn colours(pixels: &Pixels, area: Rect) -> impl Iterator<Item = Colour> + Clone {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| colour_at(pixels, x, y)))
}

/// The same, far faster, for an area that is inside the picture.
pub(crate) fn rows(pixels: &Pixels, area: Rect) -> impl Iterator<Item = &[[u8; 4]]> + Clone {
    let rows = pixels.data.as_chunks().0.chunks_exact(pixels.size.width as usize);
    rows.skip(area.y as usize).take(area.height as usize).map(move |row| &row[area.x as usize..][..area.width as usize])
}

/// The colour of middling brightness just outside `area`.
pub(crate) fn surroundings(pixels: &Pixels, area: Rect) -> Colour {
    let across = (area.x..area.right()).step_by(3).flat_map(|x| [(x, area.y - 1), (x, area.bottom())]);
    let down = (area.y..area.bottom()).flat_map(|y| [(area.x - 1, y), (area.right(), y)]);
    median(across.chain(down).map(|(x, y)| colour_at(pixels, x, y)).collect())
}

/// What the text in `area` is written on. A selection or a badge fits so closely that it is part of the area.
pub(crate) fn paper(pixels: &Pixels, area: Rect) -> Colour {
    if area.height < 12 || area.width * 2 <= area.height * 3 {
        return surroundings(pixels, area);
    }
    let ends = [area.y, area.bottom() - 1].map(|y| colours(pixels, Rect { y, height: 1, ..area }));
    let rim: Vec<Colour> = ends.into_iter().flatten().collect();
    let typical = median(rim.clone());
    let is_filled = rim.iter().filter(|colour| distance(**colour, typical) < 12).count() * 10 >= rim.len() * 8;
    if is_filled { typical } else { surroundings(pixels, area) }
}

/// The colour of most of `area`, from a grid of samples.
pub(crate) fn background(pixels: &Pixels, area: Rect) -> Colour {
    const GRID: i32 = 13;
    let place = |start: i32, length: i32, step: i32| start + length * (2 * step + 1) / (2 * GRID);
    let sample =
        |at: i32| colour_at(pixels, place(area.x, area.width, at % GRID), place(area.y, area.height, at / GRID));
    median((0..GRID * GRID).map(sample).collect())
}

pub(crate) fn median(mut colours: Vec<Colour>) -> Colour {
    let middle = colours.len() / 2;
    *colours.select_nth_unstable_by_key(middle, |colour| brightness(*colour)).1
}

/// With `areas` painted over in the picture's background.
pub fn blanked(pixels: Pixels, areas: &[Rect]) -> Pixels {
    if areas.is_empty() {
        return pixels;
    }
    let whole = Rect::from(pixels.size);
    let grid = (0..32 * 32).map(|at| model::Point::new(whole.width * (at % 32) / 32, whole.height * (at / 32) / 32));
    let open = grid.filter(|point| !areas.iter().any(|area| area.contains(*point)));
    let [blue, green, red] = median(open.map(|at| colour_at(&pixels, at.x, at.y)).chain([[0; 3]]).collect());
    let mut data = pixels.data.to_vec();
    for area in areas.iter().filter_map(|area| area.intersection(whole)) {
        for row in data.chunks_exact_mut(pixels.row_bytes()).skip(area.y as usize).take(area.height as usize) {
            row.as_chunks_mut::<4>().0[area.x as usize..area.right() as usize].fill([blue, green, red, 0]);
        }
    }
    Pixels { size: pixels.size, data: data.into() }
}
